"""The review page: a small server on loopback, and the plain ES modules in `static/`."""
