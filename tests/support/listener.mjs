// A loopback port that notices any TCP connection or UDP packet, even an empty one.
// It does not keep the process alive, so it needs no closing.

import dgram from 'node:dgram';
import { once } from 'node:events';
import net from 'node:net';

/** `url` names it by `host`, which the browser must resolve to loopback. */
export async function startListener(host = 'leak.example.com') {
  const listener = { contacts: 0, bytes: 0 };
  const tcp = net.createServer((socket) => {
    listener.contacts++;
    socket.unref().on('error', () => {});
    socket.on('data', (data) => {
      listener.bytes += data.length;
      socket.destroy();
    });
  });
  const udp = dgram.createSocket('udp4').on('message', () => listener.contacts++);
  await Promise.all([once(tcp.listen(0, '127.0.0.1'), 'listening'), once(udp.bind(0, '127.0.0.1'), 'listening')]);
  tcp.unref();
  udp.unref();
  return Object.assign(listener, {
    url: `http://${host}:${tcp.address().port}/`,
    stun: `stun:127.0.0.1:${udp.address().port}`,
  });
}
