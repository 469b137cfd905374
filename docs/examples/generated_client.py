"""Run a session in a terminal, through a client that is generated from the API's description.

openapi-python-client generate --path openapi.yaml --meta none --output-path hedgemeter_client
KEY=… PYTHONPATH=. python docs/examples/generated_client.py http://localhost:8000 rows.csv
"""

import os
import sys
from pathlib import Path

from hedgemeter_client import AuthenticatedClient
from hedgemeter_client.api.datasets import upload_dataset
from hedgemeter_client.api.questions import answer_question
from hedgemeter_client.api.sessions import start_session
from hedgemeter_client.models import (
    NewAnswer,
    NewAnswerChoice,
    NewSession,
    Problem,
    UploadDatasetFilesBody,
)
from hedgemeter_client.types import File


def checked(reply):
    """The client returns a failure, where you might expect it to raise one."""
    if isinstance(reply, Problem):
        sys.exit(f"{reply.title}: {reply.detail}")
    return reply


def ask(question):
    """Put your own tool here."""
    for row in question.instances:
        print(f"True: {row.label!r}   A: {row.a}   B: {row.b}")
    while (typed := input("Which is better? (a, b, tie, skip)\n")) not in list(NewAnswerChoice):
        print(f"{typed!r} is not one of them.")
    return NewAnswerChoice(typed)


def main(url, path):
    with AuthenticatedClient(url, token=os.environ["KEY"]) as client, path.open("rb") as rows:
        upload = UploadDatasetFilesBody(File(rows, path.name))
        dataset = checked(upload_dataset.sync(client=client, body=upload))
        session = checked(start_session.sync(client=client, body=NewSession(dataset.id)))
        while question := session.question:
            answer = NewAnswer(question.id, ask(question))
            session = checked(answer_question.sync(session.id, client=client, body=answer))
    print(f"The session has ended: {session.status}.")
    print(f"θ is between {session.interval.beta:.2f} and {session.interval.gamma:.2f}.")
    print(f"Deploy {session.recommendation.model}.")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
