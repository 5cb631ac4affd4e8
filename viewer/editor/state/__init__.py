"""The parts that an editor is made of. None of them knows the whole."""
