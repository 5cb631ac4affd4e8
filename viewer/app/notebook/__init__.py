"""Hosts a controller in a Jupyter notebook: frames go to the browser, and input comes back."""
