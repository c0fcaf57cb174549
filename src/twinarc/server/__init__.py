"""``twinarc serve``: UDPipe's REST protocol, a JSON API and a web page, on shared batches."""
