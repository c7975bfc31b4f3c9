// Does for the WebAssembly what tests/portable/main.cpp does natively: for each line of input,
// which is a request, it prints a line with the answer and one of news. Usage: node lines.cjs LAB.js
const { createInterface } = require('node:readline');

require(process.argv[2])().then(async (lab) => {
  for await (const request of createInterface({ input: process.stdin })) {
    console.log(lab.UTF8ToString(lab._lab_request(lab.stringToNewUTF8(request))));
    console.log(lab.UTF8ToString(lab._lab_tick()));
  }
});
