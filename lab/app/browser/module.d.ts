// What Emscripten makes of exports.cpp. A number is an address in the WebAssembly's memory.

declare function createLab(options: { wasmBinary: ArrayBuffer }): Promise<LabModule>;

interface LabModule {
  _lab_request(json: number): number;
  _lab_tick(): number;
  _lab_state_folder(): number;
  _free(address: number): void;
  UTF8ToString(address: number): string;
  stringToNewUTF8(text: string): number;
  /** A file system in memory. */
  FS: {
    mkdirTree(path: string): void;
    readdir(path: string): string[];
    stat(path: string): { mode: number };
    isFile(mode: number): boolean;
    readFile(path: string, options: { encoding: 'utf8' }): string;
    writeFile(path: string, text: string): void;
  };
}
