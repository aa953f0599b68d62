"""Starts the server with one plan in its store."""

from wingman.server import main
from wingman.tools import plan_tools

if not plan_tools.list_plans()["plans"]:
    plan_tools.create_plan("Garden", ["Dig the beds", "Sow the peas", "Mend the fence"])
main()
