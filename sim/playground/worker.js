// Runs the library away from the page's thread, and passes on what it says.
"use strict";

const ABANDONED = Symbol("wb_rethrow");
const EBADF = 8;

/**
 * @typedef {object} Library
 * @property {WebAssembly.Memory} memory
 * @property {WebAssembly.Table} __indirect_function_table
 * @property {(size: number) => number} malloc
 * @property {() => void} _initialize
 * @property {() => void} list
 * @property {() => void} run
 */

/**
 * What playground.c and lib/base/context.c import.
 * @param {() => Library} library
 * @param {Record<string, string>} fields
 */
function importsFor(library, fields) {
  /** @param {number} pointer */
  const bytesAt = (pointer) => new Uint8Array(library().memory.buffer, pointer >>> 0);
  /** @type {(pointer: number, length?: number) => string} */
  const textAt = (pointer, length = bytesAt(pointer).indexOf(0)) =>
    new TextDecoder().decode(bytesAt(pointer).subarray(0, length));
  return {
    /** @param {number} name */
    field(name) {
      const bytes = new TextEncoder().encode(`${fields[textAt(name)] || ""}\0`);
      const pointer = library().malloc(bytes.length);
      if (!pointer) throw new RangeError("out of memory");
      bytesAt(pointer).set(bytes);
      return pointer;
    },
    /** @type {(panel: number, text: number, length: number) => boolean} */
    show(panel, text, length) {
      postMessage([textAt(panel), textAt(text, length)]);
      return true;
    },
    /** @type {(body: number, argument: number) => void} */
    attempt(body, argument) {
      try {
        library().__indirect_function_table.get(body)(argument);
      } catch (thrown) {
        if (thrown !== ABANDONED) throw thrown;
      }
    },
    abandon() {
      throw ABANDONED;
    },
  };
}

/** @param {MessageEvent<[WebAssembly.Module, "list" | "run", Record<string, string>]>} event */
onmessage = ({ data: [module, entry, fields] }) => {
  try {
    const instance = new WebAssembly.Instance(module, {
      env: importsFor(() => library, fields),
      wasi_snapshot_preview1: new Proxy({}, { get: () => () => EBADF }), // there are no files
    });
    /** @type {Library} */
    const library = /** @type {any} */ (instance.exports);
    library._initialize();
    library[entry]();
  } catch (failure) {
    postMessage(["error", `The browser stopped the analysis (${failure}). Try the command.`]);
  }
  postMessage(["done", ""]);
};
