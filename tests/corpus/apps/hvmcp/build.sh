# BokehJS comes with the Python package. Its CDN puts the version in each file's name.
mkdir bokeh-cdn
for part in bokeh bokeh-gl bokeh-widgets bokeh-tables; do
  cp venv/lib/python*/site-packages/bokeh/server/static/js/$part.min.js bokeh-cdn/$part-3.9.0.min.js
done
