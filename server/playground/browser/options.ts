// A control for each option in the OpenAPI file.
import type { QueryParameter } from '../../../api/openapi/document.ts';
import type { RenderKind } from '../../../api/render/request.ts';
import { byId, element } from './dom.ts';

const MAIN_OPTIONS: Readonly<Record<RenderKind, string[]>> = {
  pdf: ['format', 'margin', 'landscape', 'singlePage'],
  screenshot: ['viewport.width', 'viewport.height', 'type', 'fullPage'],
  html: ['waitFor.selector', 'stripScripts'],
};

type Schema = QueryParameter['schema'];
type Control = HTMLInputElement | HTMLSelectElement;
type Fields = Record<string, unknown>;

function createControl({ name, schema }: QueryParameter): Control {
  if (typeof schema.default === 'boolean') return element('input', { name, type: 'checkbox', checked: schema.default });
  const byDefault = typeof schema.default === 'object' ? '' : String(schema.default ?? '');
  const choices = schema.type === 'boolean' ? [true, false] : schema.enum;
  if (!choices) {
    const hint = schema.contentMediaType ? '{"name": "value"}' : schema.type === 'array' ? 'one, two' : '';
    return element('input', { name, placeholder: byDefault || hint, spellcheck: false, autocomplete: 'off' });
  }
  const others = choices.map(String).filter((choice) => choice !== byDefault);
  return element(
    'select',
    { name },
    new Option(byDefault || 'default', ''),
    ...others.map((choice) => new Option(choice)),
  );
}

/** Undefined for the default. Text that is not of the option's type is sent as it is, for the API to refuse by name. */
function readControl(control: Control, schema: Schema): unknown {
  if (control instanceof HTMLInputElement && control.type === 'checkbox') {
    return control.checked === schema.default ? undefined : control.checked;
  }
  const text = control.value.trim();
  if (text === '') return undefined;
  if (schema.type === 'array') return text.split(',').flatMap((item) => item.trim() || []);
  if ([schema.type].flat().includes('string') && !schema.contentMediaType) return text;
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** The options of one kind of render. They keep their values while another kind is shown. */
export class OptionsForm {
  readonly #main: string[];
  readonly #rows: { name: string; schema: Schema; control: Control; label: HTMLElement }[];

  constructor(kind: RenderKind, parameters: QueryParameter[]) {
    this.#main = MAIN_OPTIONS[kind];
    this.#rows = parameters
      .filter(({ name }) => name !== 'url')
      .map((parameter) => {
        const { name, schema, description = '' } = parameter;
        const control = createControl(parameter);
        return { name, schema, control, label: element('label', { title: description }, name, control) };
      });
  }

  show(): void {
    const main = this.#main.flatMap((name) => this.#rows.find((row) => row.name === name) ?? []);
    byId('main-options').replaceChildren(...main.map(({ label }) => label));
    byId('more-options').replaceChildren(...this.#rows.filter((row) => !main.includes(row)).map(({ label }) => label));
  }

  read(): Fields {
    const fields: Fields = {};
    for (const { name, schema, control } of this.#rows) {
      const value = readControl(control, schema);
      if (value === undefined) continue;
      const [outer = name, inner] = name.split('.');
      const earlier = fields[outer];
      // Only `margin` is both a value and a group: a side that is given overrides the length for all.
      const group =
        typeof earlier === 'string' ? { top: earlier, right: earlier, bottom: earlier, left: earlier } : earlier;
      fields[outer] = inner ? { ...(group as Fields), [inner]: value } : value;
    }
    return fields;
  }

  /** Marks the option that the API refused, if it names one. */
  blame(field: string | undefined): void {
    for (const { name, control } of this.#rows) {
      const isAtFault = field === name || field?.startsWith(`${name}[`) === true;
      control.ariaInvalid = isAtFault ? 'true' : null;
      if (isAtFault) control.closest('details')?.setAttribute('open', '');
    }
  }
}
