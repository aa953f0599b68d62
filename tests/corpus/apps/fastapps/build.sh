# `fastapps init` needs uv and a network, so its server and its default CSP are written here.
mkdir -p server/tools widgets
venv/bin/python -c 'from fastapps.cli.commands.init import SERVER_MAIN_TEMPLATE as main; print(main)' > server/main.py
echo '{"csp": {"resource_domains": ["https://pub-d9760dbd87764044a85486be2fdf7f9f.r2.dev"]}}' > fastapps.json
# Without a package.json, `create` installs nothing.
mv package.json package.pinned
for name in list carousel albums; do venv/bin/python -m fastapps.cli.main create "$name" --template "$name"; done
mv package.pinned package.json
cp venv/lib/*/site-packages/fastapps/builder/build-all.mts .
MODE=inline node_modules/.bin/tsx build-all.mts
