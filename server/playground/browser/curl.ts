function quoted(text: string): string {
  return /^[\w:/.-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** The shell reads nothing in a quoted here-document, and no line of JSON can be its end marker. */
export function curlCommand(url: string, fields: object, output: string, needsToken: boolean): string {
  return [
    `curl ${quoted(url)} --fail-with-body -o ${quoted(output)} \\`,
    ...(needsToken ? ['  -H "Authorization: Bearer $RENDERPOOL_TOKEN" \\'] : []),
    "  -H 'Content-Type: application/json' --data-binary @- <<'JSON'",
    JSON.stringify(fields, undefined, 2),
    'JSON',
  ].join('\n');
}
