// Writes the package's declarations into dist/. Outside the checkout `@bx/NAME` means
// nothing, and the compiler leaves such names as they are, so they become relative paths here.
import { dirname, join, relative } from 'node:path';
import ts from 'typescript';

const root = dirname(import.meta.dirname);
const { config } = ts.readConfigFile(join(root, 'tsconfig.json'), ts.sys.readFile);
const { options } = ts.parseJsonConfigFileContent(config, ts.sys, root);

const entries = ['client', 'plugin'].map((lib) => join(root, 'libs', lib, 'src/public.ts'));
const program = ts.createProgram(entries, {
  ...options,
  declaration: true,
  emitDeclarationOnly: true,
});

const { diagnostics } = program.emit(undefined, (file, text) => {
  const pathTo = (lib) =>
    relative(dirname(file), join(options.outDir, 'libs', lib, 'src/index.js'));
  ts.sys.writeFile(
    file,
    text.replace(/(?<=['"])@bx\/([\w-]+)(?=['"])/g, (_name, lib) => `./${pathTo(lib)}`),
  );
});

if (diagnostics.length > 0) {
  console.error(ts.formatDiagnostics(diagnostics, ts.createCompilerHost(options)));
  process.exitCode = 1;
}
