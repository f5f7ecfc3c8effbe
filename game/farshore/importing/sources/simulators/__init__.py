"""The folders and databases of OpenSimulator servers, as a kind of source."""
