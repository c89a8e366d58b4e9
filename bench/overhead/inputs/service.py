"""A web service's work: service.py COUNT has Flask answer COUNT requests, with no socket."""

import sys

import flask

application = flask.Flask(__name__)
page = application.jinja_env.from_string("{% for row in rows %}<p>{{ row.name }}</p>{% endfor %}")


@application.post("/orders/<int:number>")
def order(number):
    rows = [{"name": f"{line}-{number}"} for line in flask.request.get_json()["lines"]]
    return {"id": number, "html": flask.render_template(page, rows=rows)}


client = application.test_client()
for number in range(int(sys.argv[1])):
    client.post(f"/orders/{number}", json={"lines": list(range(20))})
