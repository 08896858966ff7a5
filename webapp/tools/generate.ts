// Writes src/app/api/generated.ts: the types of schema.graphql, and a typed text for each operation in src/.
// It fails if an operation does not fit the schema.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { codegen } from "@graphql-codegen/core";
import * as documents from "@graphql-codegen/typed-document-node";
import * as types from "@graphql-codegen/typescript";
import * as operations from "@graphql-codegen/typescript-operations";
import { type DocumentNode, parse } from "graphql";

const read = (path: string): DocumentNode => parse(readFileSync(path, "utf8"));
const filename = "src/app/api/generated.ts";

const code = await codegen({
  filename,
  schema: read("../schema.graphql"),
  documents: readdirSync("src", { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(".graphql"))
    .sort()
    .map((path) => ({ location: `src/${path}`, document: read(`src/${path}`) })),
  config: {
    documentMode: "string",
    enumsAsTypes: true,
    skipTypename: true,
    useTypeImports: true,
    onlyOperationTypes: true,
    avoidOptionals: { field: true },
    strictScalars: true,
    scalars: { DateTime: "string", NaiveDate: "string", JSON: "unknown", Upload: "File" },
  },
  plugins: [{ types: {} }, { operations: {} }, { documents: {} }],
  pluginMap: { types, operations, documents },
});
writeFileSync(filename, code);
