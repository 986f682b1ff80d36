// An OpenAI-compatible server on loopback whose replies come from a function.

import { once } from 'node:events';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

/**
 * `respond(requestBody)` gives a reply:
 *
 *   text         what the model says
 *   reasoning    what it thinks first
 *   chunkSize    characters in each streamed piece
 *   delay        milliseconds between pieces
 *   pause        `{at, wait}`: after `at` characters, await `wait()`
 *   failAt       after this many characters, the stream reports an error
 *   status       an HTTP error to answer with instead
 */
export async function startModel(respond) {
  const server = http.createServer((request, response) => {
    serve(request, response, respond).catch((error) => {
      if (response.headersSent) response.destroy();
      else sendJson(response, 500, { error: { message: error.message } });
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}

async function serve(request, response, respond) {
  if (request.url === '/v1/models') return sendJson(response, 200, { data: [{ id: 'scripted' }] });
  if (request.url !== '/v1/chat/completions')
    return sendJson(response, 404, { error: { message: 'No such endpoint' } });
  const body = await json(request);
  const reply = respond(body);
  if (reply.status) return sendJson(response, reply.status, { error: { message: reply.text } });
  if (body.stream) return stream(response, reply);
  await reply.pause?.wait();
  const message = { role: 'assistant', content: reply.text, reasoning_content: reply.reasoning };
  sendJson(response, 200, { choices: [{ index: 0, message, finish_reason: 'stop' }] });
}

async function stream(response, { text, reasoning, chunkSize = 200, delay = 0, pause, failAt }) {
  const send = (data) => response.write(`data: ${JSON.stringify(data)}\n\n`);
  const say = (delta, finish_reason = null) => send({ choices: [{ index: 0, delta, finish_reason }] });
  response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
  if (reasoning) say({ reasoning_content: reasoning });

  // SillyTavern draws only when a piece arrives, and skips those that come too fast.
  // Empty pieces make it catch up.
  const linger = async (until) => {
    const timer = setInterval(() => say({ content: '' }), 60);
    await until;
    clearInterval(timer);
  };

  for (let sent = 0; !response.destroyed;) {
    if (sent === pause?.at) await linger(pause.wait());
    if (sent === failAt) {
      await linger(sleep(600));
      // SillyTavern takes an error object, or a closed connection, for the end. Half an event fails.
      return response.end('data: {"choices":\n\n');
    }
    if (sent === text.length) break;
    const end = Math.min(...[sent + chunkSize, text.length, pause?.at, failAt].filter((stop) => stop > sent));
    say({ content: text.slice(sent, end) });
    sent = end;
    if (delay) await sleep(delay);
  }
  say({}, 'stop');
  response.end('data: [DONE]\n\n');
}

function sendJson(response, status, body) {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}
