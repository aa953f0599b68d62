"""Starts the server with a session to restore, as if load_model had been called in an earlier chat."""

from pathlib import Path

from idfkit_mcp.server import main
from idfkit_mcp.state import ServerState

if not (saved := Path("session-saved")).exists():
    ServerState(file_path=Path("shed.idf")).save_session()
    saved.touch()
main()
