"""Starts the server against the stand-in, since it has no setting for its API's address."""

import os

from weather_mcp import server

server.GEOCODE = f"{os.environ['STAND_IN_URL']}/search"
server.FORECAST = f"{os.environ['STAND_IN_URL']}/forecast"
server.main()
