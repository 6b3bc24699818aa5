"""Planning, running and storing searches, here or on Dask."""
