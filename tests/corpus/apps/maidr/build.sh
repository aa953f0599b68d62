# The Python package ships the release of maidr.js that the view asks its CDN for.
cp -r venv/lib/python*/site-packages/maidr/static maidr-js
