export { cellsWith, runOfScript } from './arguments.js';
export { eraseScriptsOf } from './erase-scripts.js';
export { assertScriptMayCall } from './script-bounds.js';
export { ScriptLibrary } from './script-library.js';
export { SCRIPT_PREFIX } from './script-operation.js';
export { ScriptReader } from './script-reader.js';
export { ScriptService } from './script.service.js';
