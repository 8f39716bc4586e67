import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const SET_UP = `
ip link set lo up
ip link add name sealed0 type veth peer name sealed1
# An automatic address comes into use a second or two later, and Chrome drops what it is connecting when one does.
ip link set sealed0 addrgenmode none
ip link set sealed1 addrgenmode none
ip link set sealed0 up
ip link set sealed1 up
ip address add 10.77.0.1/24 dev sealed0`;

/** Runs a program in a network namespace with no way out, after the shell's `moreSetUp`. Gives the JSON that it prints. */
export async function runSealed(program, { args = [], moreSetUp = '' } = {}) {
  const namespace = ['--user', '--map-root-user', '--net', 'sh', '-ec', `${SET_UP}\n${moreSetUp}\nexec "$@"`, 'sh'];
  const command = [process.execPath, fileURLToPath(program), ...args];
  const { stdout } = await promisify(execFile)('unshare', [...namespace, ...command]);
  return JSON.parse(stdout);
}
