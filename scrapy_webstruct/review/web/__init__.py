"""The server, its requests, and the page that runs in the browser."""
