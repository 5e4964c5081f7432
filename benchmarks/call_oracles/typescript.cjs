// Prints the sites of the files that are named on the command line. sites.py describes them.
const path = require("path");
const ts = require("typescript");

const base = process.cwd();
const relative = (name) => path.relative(base, name);
const isOwn = (name) => !/^\.\.|node_modules/.test(relative(name));
// A project's own declaration files would stand in front of the code that they describe.
const isHidden = (name) => /\.d\.[cm]?ts$/.test(name) && isOwn(name);
const options = {
  allowJs: true,
  checkJs: true,
  noImplicitThis: true,
  strictBindCallApply: true,
  esModuleInterop: true,
  jsx: ts.JsxEmit.Preserve,
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  moduleDetection: ts.ModuleDetectionKind.Force,
  typeRoots: [path.resolve(require.resolve("typescript"), "../../../@types")],
};
const host = ts.createCompilerHost(options);
host.fileExists = (name) => !isHidden(name) && ts.sys.fileExists(name);
const configs = new Map();
const configHost = { ...ts.sys, onUnRecoverableConfigFileDiagnostic() {} };
// Each file's imports follow the aliases in the tsconfig.json that is nearest to it.
host.resolveModuleNameLiterals = (literals, file) => {
  const config = ts.findConfigFile(path.dirname(file), ts.sys.fileExists);
  if (config && !configs.has(config)) configs.set(config, ts.getParsedCommandLineOfConfigFile(config, {}, configHost));
  const { paths, pathsBasePath, baseUrl } = configs.get(config)?.options ?? {};
  return literals.map(({ text }) => ts.resolveModuleName(text, file, { ...options, paths, pathsBasePath, baseUrl }, host));
};
const roots = process.argv.slice(2).map((name) => path.resolve(name)).filter((name) => !isHidden(name));
const program = ts.createProgram(roots, options, host);
const checker = program.getTypeChecker();

function place(node, name) {
  const file = node.getSourceFile();
  return [relative(file.fileName), file.getLineAndCharacterOfPosition(node.getStart()).line + 1, name];
}

function declared(node) {
  const name = ts.isConstructorDeclaration(node) ? undefined : ts.getNameOfDeclaration(node);
  return place(name ?? node, name?.text ?? (ts.isConstructorDeclaration(node) ? "constructor" : ""));
}

function calleeOf(node) {
  if (ts.isCallExpression(node) || ts.isNewExpression(node) || ts.isDecorator(node)) return node.expression;
  return ts.isTaggedTemplateExpression(node) ? node.tag : ts.isJsxOpeningLikeElement(node) ? node.tagName : undefined;
}

function declarationsOf(name) {
  const symbol = checker.getSymbolAtLocation(name);
  const isAlias = symbol && symbol.flags & ts.SymbolFlags.Alias;
  return (isAlias ? checker.getAliasedSymbol(symbol) : symbol)?.declarations ?? [];
}

// Returns the function that a declaration defines: its implementation, if it has overloads.
function functionOf(node) {
  if (ts.isJSDocSignature(node)) node = ts.findAncestor(node, ts.isJSDoc).parent;
  let value = ts.isParameter(node) || ts.isBindingElement(node) ? undefined : node.initializer;
  if (ts.isBinaryExpression(node.parent ?? node) && node.parent.left === node) value = node.parent.right;
  value = value ? ts.skipOuterExpressions(value) : node;
  if (ts.isArrowFunction(value) || ts.isFunctionExpression(value) || ts.isMethodSignature(value)) return value;
  if (ts.isFunctionDeclaration(value) || ts.isMethodDeclaration(value) || ts.isConstructorDeclaration(value)) {
    return value.body ? value : (value.symbol?.declarations.find((each) => each.body) ?? value);
  }
}

function isLocal(node) {
  return ts.findAncestor(node.parent, ts.isFunctionLike) !== undefined;
}

function* sitesOfCall(call, callee) {
  callee = ts.skipOuterExpressions(callee);
  const isIndirect = ts.isPropertyAccessExpression(callee) && ["call", "apply"].includes(callee.name.text) &&
    checker.getTypeAtLocation(callee.expression).getCallSignatures().length > 0;
  if (isIndirect) callee = callee.expression;
  const name = ts.isPropertyAccessExpression(callee) ? callee.name : callee;
  if (!ts.isMemberName(name) && name.kind !== ts.SyntaxKind.SuperKeyword) return;
  const site = place(name, name.getText());
  const declarations = declarationsOf(name);
  const type = checker.getTypeAtLocation(callee);
  const signature = (isIndirect ? type.getCallSignatures()[0] : checker.getResolvedSignature(call))?.declaration;
  const bySignature = signature && functionOf(signature);
  const byName = [...new Set(declarations.map(functionOf).filter(Boolean))];
  // A method of a union type has several declarations, and the overloads in an interface have no implementation.
  const functions = byName.length ? byName : bySignature ? [bySignature] : [];
  // A parameter or a local variable has the type of one function, but may hold another.
  const isVariable = !byName.length && !ts.isNewExpression(call) && declarations.some(isLocal);
  for (const each of functions) {
    const isRequired = functions.length === 1 && !isVariable && !isLocal(each);
    yield [isRequired ? "call" : "optional", ...site, ...declared(each)];
  }
  const isUnknown = type.flags & ts.TypeFlags.Any && !declarations.some(ts.isParameter);
  if (isUnknown) return;
  for (const each of declarations) yield ["optional", ...site, ...declared(each)];
}

function visit(node, print) {
  if (ts.isFunctionLike(node)) print(["definition", ...declared(node)]);
  const callee = calleeOf(node);
  if (callee) for (const site of sitesOfCall(node, callee)) print(site);
  for (const argument of node.arguments ?? []) {
    if (!ts.isIdentifier(argument) && !ts.isPropertyAccessExpression(argument)) continue;
    for (const each of declarationsOf(argument).map(functionOf).filter(Boolean)) {
      print(["optional", ...place(argument, ""), ...declared(each)]);
    }
  }
  ts.forEachChild(node, (child) => visit(child, print));
}

for (const name of roots) {
  const sites = [["file", relative(name)]];
  visit(program.getSourceFile(name), (site) => sites.push(site));
  console.log(sites.map((site) => JSON.stringify(site)).join("\n"));
}
