"""What a person sees at a hit: a plane, a hole, a fillet, an edge or a corner, with its dimensions."""
