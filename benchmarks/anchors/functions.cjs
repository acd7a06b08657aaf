// Prints each function of the given TypeScript files as the compiler parses it, as JSON lines:
// [path, dotted name, syntax tree without the name].
"use strict";
const fs = require("node:fs");
const ts = require("typescript");

/** @param {ts.Node} node @param {ts.Node} name @returns {string} */
function dump(node, name) {
  if (node === name) return "";
  if (ts.isParenthesizedExpression(node)) return dump(node.expression, name);
  if (ts.isParenthesizedTypeNode(node)) return dump(node.type, name);
  if (
    ts.isIdentifier(node) ||
    ts.isPrivateIdentifier(node) ||
    ts.isLiteralExpression(node) ||
    ts.isTemplateLiteralToken(node)
  ) {
    return `${node.kind}${JSON.stringify(node.text)}`;
  }
  /** @type {string[]} */
  const parts = [];
  ts.forEachChild(node, (child) => void parts.push(dump(child, name)));
  const declaration = ts.isVariableDeclarationList(node)
    ? node.flags & ts.NodeFlags.BlockScoped
    : "";
  return `(${node.kind} ${"operator" in node ? node.operator : ""}${declaration} ${parts.join(" ")})`;
}

/** @param {ts.Node} node @returns {ts.Node | undefined} what declares the function, if `node` names one */
function functionOf(node) {
  if (
    ts.isFunctionDeclaration(node) ||
    ts.isMethodDeclaration(node) ||
    ts.isAccessor(node) ||
    ts.isConstructorDeclaration(node)
  ) {
    return node;
  }
  const value =
    (ts.isVariableDeclaration(node) || ts.isPropertyDeclaration(node)) && node.initializer;
  return value && (ts.isArrowFunction(value) || ts.isFunctionExpression(value)) ? node : undefined;
}

for (const path of process.argv.slice(2)) {
  const file = ts.createSourceFile(
    path,
    fs.readFileSync(path, "utf8"),
    ts.ScriptTarget.Latest,
    true,
  );
  /** @param {readonly ts.Node[]} nodes @param {string} prefix */
  const list = (nodes, prefix) => {
    let overloads = "";
    for (const node of nodes) {
      if (ts.isVariableStatement(node)) list(node.declarationList.declarations, prefix);
      if (ts.isClassDeclaration(node) && node.name) list(node.members, `${node.name.text}.`);
      const name = ts.isConstructorDeclaration(node) ? "constructor" : node.name?.text;
      if (!name || !functionOf(node)) continue;
      const modifiers = ts.isVariableDeclaration(node) ? (node.parent.parent.modifiers ?? []) : [];
      const tree = overloads + modifiers.map((it) => it.kind).join() + dump(node, node.name);
      // An overload's signatures are part of the function that follows them.
      overloads = node.body || node.initializer ? "" : tree;
      if (!overloads) console.log(JSON.stringify([path, prefix + name, tree]));
    }
  };
  list(file.statements, "");
}
