venv/bin/python canon.py
