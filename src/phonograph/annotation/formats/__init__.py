"""One module for each file format. `readers` and `writers` choose among them."""
