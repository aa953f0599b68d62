yes "" | venv/bin/create-chatgpt-app init starter --no-docker --no-tests
