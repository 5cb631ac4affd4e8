"""One HTML page with pictures and tables of the work on a scene, to send to a colleague."""
