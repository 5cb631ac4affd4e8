"""Distances to analytic surfaces, least-squares fits of them, and region growing on them."""
