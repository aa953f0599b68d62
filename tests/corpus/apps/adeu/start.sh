if [ ! -f lease.docx ]; then
  venv/bin/python lease.py
  mkdir bin && ln -s /bin/true bin/xdg-open
fi
PATH="$PWD/bin:$PATH" exec venv/bin/adeu-server
