"""A FastMCP server whose view is Prefab's bundled renderer. It runs in an environment of its own."""

import socket
import sys

import uvicorn
from fastmcp import FastMCP
from prefab_ui.app import PrefabApp
from prefab_ui.components import Column, Heading, Text
from prefab_ui.components.charts import BarChart, ChartSeries

server = FastMCP("sales")


@server.tool(app=True)
def sales(region: str = "North") -> PrefabApp:
    """Shows a region's sales by quarter."""
    quarters = [{"quarter": f"Q{number}", "units": 40 + 15 * number} for number in range(1, 5)]
    with Column(gap=4, css_class="p-6") as page:
        Heading(f"Sales in {region}")
        Text("Units sold in each quarter")
        BarChart(data=quarters, series=[ChartSeries(data_key="units", label="Units")], x_axis="quarter")
    return PrefabApp(view=page)


# On port 8000, or on the listening socket whose descriptor is given.
sockets = [socket.socket(fileno=int(descriptor)) for descriptor in sys.argv[1:]]
uvicorn.Server(uvicorn.Config(server.http_app(), log_level="error")).run(sockets or None)
