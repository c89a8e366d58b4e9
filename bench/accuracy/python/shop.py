"""A Flask application. A request for /audited/N keeps a record, and one for /N keeps nothing."""

import flask

application = flask.Flask(__name__)
audit_log = []


@application.route("/<int:count>")
def listing(count):
    return flask.render_template_string(
        "<html>{% for n in range(count) %}<p>{{ n }}</p>{% endfor %}</html>", count=count)


def audit(count):
    audit_log.append([f"{flask.request.path} {n:0200}" for n in range(count)])


@application.route("/audited/<int:count>")
def audited(count):
    audit(count)
    return listing(count)
