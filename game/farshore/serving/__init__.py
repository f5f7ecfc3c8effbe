"""A web server for a world: its site, and the index that Sharpview asks for. The world is only ever read."""
