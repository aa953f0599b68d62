venv/bin/python library.py || exit
venv/bin/woof &
until [ -f "$HOME/.config/ouestcharlie/woof-discovery.json" ]; do
  kill -0 $! || exit
  sleep 0.2
done
# The server picks its own port, so this one is opened only to say that it has started.
exec venv/bin/python -c "import signal, socket; ready = socket.create_server(('127.0.0.1', 8901)); signal.pause()"
