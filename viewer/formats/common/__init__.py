"""What every reader and writer needs: errors, limits, text, XML, JSON and safe writing."""
