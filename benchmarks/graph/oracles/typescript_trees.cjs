// @ts-check
// Prints a hash of each given file's syntax tree as TypeScript's own parser sees it, or `invalid`.
// Comments, parentheses, empty statements and the spelling of literals and keys have no part in it.

const crypto = require("node:crypto");
const fs = require("node:fs");
const ts = require("typescript");

/** @param {ts.Node} node @returns {string} */
function spell(node) {
  if (ts.isParenthesizedExpression(node)) return spell(node.expression);
  if (ts.isParenthesizedTypeNode(node)) return spell(node.type);
  if (ts.isSemicolonClassElement(node)) return "";
  if (ts.isEmptyStatement(node) && "statements" in node.parent) return "";
  if (ts.isUnionTypeNode(node) && node.types.length === 1) return spell(node.types[0]);
  if (ts.isMemberName(node) || ts.isLiteralExpression(node) || ts.isTemplateLiteralToken(node)) {
    const isKey =
      !ts.isPropertyAccessExpression(node.parent) &&
      "name" in node.parent &&
      node.parent.name === node;
    return `${isKey ? "" : node.kind}${JSON.stringify(node.text)}`;
  }
  const marks = /** @type {{operator?: number, token?: number, isTypeOnly?: boolean}} */ (node);
  const flags = node.flags & (ts.NodeFlags.BlockScoped | ts.NodeFlags.OptionalChain);
  let spelling = `(${node.kind} ${flags} ${marks.operator} ${marks.token} ${marks.isTypeOnly}`;
  ts.forEachChild(node, (child) => {
    spelling += spell(child);
  });
  return `${spelling})`;
}

for (const path of process.argv.slice(2)) {
  const file = ts.createSourceFile(
    path,
    fs.readFileSync(path, "utf8"),
    ts.ScriptTarget.Latest,
    true,
  );
  const errors = /** @type {ts.SourceFile & {parseDiagnostics: unknown[]}} */ (file)
    .parseDiagnostics;
  console.log(
    errors.length > 0 ? "invalid" : crypto.createHash("sha256").update(spell(file)).digest("hex"),
  );
}
