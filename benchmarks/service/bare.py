"""The baseline: a Flask route that only returns JSON."""

from flask import Flask

app = Flask(__name__)


@app.get("/")
def bare():
    return {"status": "ok"}
