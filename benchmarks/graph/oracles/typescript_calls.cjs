// @ts-check
// Prints where the TypeScript checker says each call of a TypeScript or JavaScript project leads.
// `typescript` is found through NODE_PATH.

const path = require("node:path");
const ts = require("typescript");

const OUTSIDE = "-\t0";
const UNKNOWN = "?\t0";

const root = path.resolve(process.argv[2]);
const files = ts.sys.readDirectory(
  root,
  [".ts", ".tsx", ".mts", ".js", ".jsx", ".mjs", ".cjs"],
  ["**/node_modules"],
);
const program = ts.createProgram(files, {
  allowJs: true,
  allowImportingTsExtensions: true,
  esModuleInterop: true,
  jsx: ts.JsxEmit.Preserve,
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  noEmit: true,
  strict: true,
  target: ts.ScriptTarget.ESNext,
  types: [],
});
const checker = program.getTypeChecker();

/** @param {ts.Node} node @returns {string} its path and line */
function place(node) {
  const file = node.getSourceFile();
  const relative = path.relative(root, file.fileName).replaceAll("\\", "/");
  if (relative.startsWith("..") || relative.includes("node_modules")) return OUTSIDE;
  return `${relative}\t${file.getLineAndCharacterOfPosition(node.getStart()).line + 1}`;
}

/** @param {ts.Node} call @returns {ts.Node | undefined} what it calls, if it is a call */
function calleeOf(call) {
  if (ts.isCallExpression(call) || ts.isNewExpression(call)) return call.expression;
  if (ts.isTaggedTemplateExpression(call)) return call.tag;
  if (ts.isJsxOpeningLikeElement(call)) return call.tagName;
  if (ts.isDecorator(call) && !ts.isCallExpression(call.expression)) return call.expression;
  return undefined;
}

/** @param {ts.Node} callee @returns {ts.Node} its last name */
function nameOf(callee) {
  if (ts.isNonNullExpression(callee) || ts.isParenthesizedExpression(callee))
    return nameOf(callee.expression);
  return ts.isPropertyAccessExpression(callee) ? callee.name : callee;
}

/**
 * The name of the function that a declaration makes. Parameters, and variables
 * that only hold some function, make none.
 * @param {ts.Declaration} declaration @returns {ts.Node | undefined}
 */
function functionName(declaration) {
  if (ts.isConstructorDeclaration(declaration)) {
    return declaration
      .getChildren()
      .find((child) => child.kind === ts.SyntaxKind.ConstructorKeyword);
  }
  const isFunction =
    ts.isFunctionDeclaration(declaration) ||
    ts.isMethodDeclaration(declaration) ||
    ts.isMethodSignature(declaration) ||
    ts.isFunctionExpression(declaration) ||
    ts.isArrowFunction(declaration) ||
    (ts.isPropertySignature(declaration) &&
      !!declaration.type &&
      ts.isFunctionTypeNode(declaration.type));
  if (isFunction) return ts.getNameOfDeclaration(declaration);
  const value =
    ts.isVariableDeclaration(declaration) || ts.isPropertyDeclaration(declaration)
      ? declaration.initializer
      : undefined;
  return value && ts.isFunctionLike(value) ? ts.getNameOfDeclaration(declaration) : undefined;
}

/** @param {ts.CallLikeExpression} call @param {ts.Node} name @returns {string[]} */
function targets(call, name) {
  let symbol = checker.getSymbolAtLocation(name);
  if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
  const declarations = symbol?.declarations ?? [];
  const declared = declarations.flatMap((declaration) => functionName(declaration) ?? []);
  if (declared.length > 0) return declared.map(place);

  const signature = checker.getResolvedSignature(call)?.declaration;
  const chosen = signature && functionName(signature);
  if (chosen && place(chosen) !== OUTSIDE) return [place(chosen)];
  // A class without a constructor in the project stands for it.
  const constructed = checker.getTypeAtLocation(name).getSymbol()?.valueDeclaration;
  if (constructed && ts.isClassLike(constructed)) return [place(constructed.name ?? constructed)];
  const isOutside =
    declarations.length > 0 && declarations.every((declaration) => place(declaration) === OUTSIDE);
  return [isOutside || chosen ? OUTSIDE : UNKNOWN];
}

/** @param {ts.Node} node */
function visit(node) {
  const callee = calleeOf(node);
  if (callee) {
    const name = nameOf(callee);
    const isNamed = ts.isMemberName(name) || name.kind === ts.SyntaxKind.SuperKeyword;
    const call = /** @type {ts.CallLikeExpression} */ (node);
    let found = isNamed ? targets(call, name) : [UNKNOWN];
    // `f.call(x)` and `f.apply(x)` run `f`.
    if (
      found[0] === OUTSIDE &&
      ts.isPropertyAccessExpression(callee) &&
      ["call", "apply"].includes(callee.name.text)
    ) {
      found = targets(call, nameOf(callee.expression)).map((target) =>
        target === OUTSIDE ? UNKNOWN : target,
      );
    }
    const site = place(isNamed ? name : (callee.getLastToken() ?? callee));
    for (const target of new Set(found))
      console.log(`${site}\t${isNamed ? name.getText() : ""}\t${target}`);
  }
  ts.forEachChild(node, visit);
}

for (const file of program.getSourceFiles()) {
  if (!file.isDeclarationFile && place(file) !== OUTSIDE) visit(file);
}
