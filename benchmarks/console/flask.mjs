// A clone of Flask with notes that were written before some of its real commits.

import { Stage } from "../../tests/console/stage.mjs";

/** The notes are written at the first. On the way to the second, `redirect` comes to default to 303. */
const [BEFORE, AFTER] = ["3.1.0", "2ac89889"];

const NOTES = [
  [
    "decision",
    "Sessions are signed, not encrypted",
    "`SecureCookieSessionInterface.get_signing_serializer` only signs the cookie. Never put a secret in the session.",
    ["sessions"],
  ],
  [
    "pattern",
    "Read settings from the environment",
    "Use `Config.from_prefixed_env`, which reads every variable that starts with `FLASK_`:\n\n```python\napp = Flask(__name__)\napp.config.from_prefixed_env()\n```\n\n| Variable | Becomes |\n|---|---|\n| `FLASK_DEBUG=true` | `True` |\n| `FLASK_DB__PORT=5432` | a nested key |",
    ["config"],
  ],
  [
    "lesson",
    "Push a request context in tests",
    "`RequestContext.push` opens the session and matches the URL, so do it before reading `request`.",
    ["testing"],
  ],
  [
    "fact",
    "A view may return a tuple",
    "`Flask.make_response` takes a body with a status, headers or both.",
    [],
  ],
  [
    "fact",
    "URLs outside a request need a server name",
    "`Flask.create_url_adapter` builds them from `SERVER_NAME`.",
    ["routing"],
  ],
  [
    "fact",
    "Unhandled errors become a 500",
    "`Flask.handle_exception` logs the error and wraps it in an `InternalServerError`.",
    [],
  ],
  [
    "preference",
    "Keep changelog entries short",
    "One sentence for each change, in the present tense.",
    [],
  ],
  [
    "lesson",
    "Redirects after a form are 302",
    "`redirect()` defaults to status 302, so an old client may repeat the POST. Pass the code yourself after handling a form.",
    ["http"],
    ["src/flask/helpers.py::redirect"],
  ],
];

const INSTRUCTIONS = `# Working on Flask

Run the tests with \`pytest\`. Their dependencies are pinned in \`requirements/tests.txt\`.

The license is in \`LICENSE.txt\`, and the steps for a change are in \`CONTRIBUTING.rst\`.
`;

export function flask(repository) {
  const stage = new Stage("flask");
  stage.git("fetch", "--quiet", "--tags", repository, "HEAD");
  stage.git("reset", "--quiet", "--hard", BEFORE);
  stage.write("AGENTS.md", INSTRUCTIONS);
  stage.commit("Add instructions for agents");
  const ids = NOTES.map(([kind, title, content, tags, anchors]) =>
    stage.remember(title, content, { kind, tags, anchors }),
  );
  stage.git("merge", "--quiet", "--no-edit", AFTER);
  return { stage, ids };
}
