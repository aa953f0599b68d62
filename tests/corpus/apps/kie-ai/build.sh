# sqlite3's install script would download its binary. This compiles it, against the headers of Node.js.
CFLAGS=-O0 CXXFLAGS=-O0 npm_config_nodedir="$(dirname "$(dirname "$(readlink -f "$(command -v node)")")")" \
  npm rebuild sqlite3 --build-from-source
