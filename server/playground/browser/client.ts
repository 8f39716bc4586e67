// Calls the API, and asks for the token when the API does. The token stays in this tab.
import { byId } from './dom.ts';

const TOKEN_KEY = 'renderpool-token';

export function hasToken(): boolean {
  return sessionStorage.getItem(TOKEN_KEY) !== null;
}

export async function call(path: string, init: Omit<RequestInit, 'headers'> = {}): Promise<Response> {
  const token = sessionStorage.getItem(TOKEN_KEY);
  const headers = new Headers(init.body ? { 'Content-Type': 'application/json' } : {});
  if (token) headers.set('Authorization', `Bearer ${token}`);
  const response = await fetch(path, { ...init, headers });
  if (response.status === 401) askForToken(token !== null);
  return response;
}

function askForToken(wasRefused: boolean): void {
  sessionStorage.removeItem(TOKEN_KEY);
  byId('login-prompt').textContent = wasRefused ? 'The pool refused that token.' : 'This pool needs a token.';
  byId('login').hidden = false;
  byId('token').focus();
}

/** Settles once the user has entered one. */
export async function nextToken(): Promise<void> {
  const form = byId<HTMLFormElement>('login');
  await new Promise((resolve) => form.addEventListener('reset', resolve, { once: true }));
}

export function acceptTokens(): void {
  const form = byId<HTMLFormElement>('login');
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    sessionStorage.setItem(TOKEN_KEY, byId<HTMLInputElement>('token').value.trim());
    form.hidden = true;
    form.reset();
    byId('render').focus();
  });
}
