"""The compiled backend: each network's forward pass in Python, over the kernels in C."""
