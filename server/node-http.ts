// An `import` of node:http reads each of its exports, and one of them loads all of `fetch`, which takes 2.5 MB.
export const http = process.getBuiltinModule('node:http');
