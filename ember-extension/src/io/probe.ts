// Tells a server that sends no CORS header from one that is not there.
//
// Only a `no-cors` request shows the difference, and that kind always follows redirects. So it
// is sent from a frame of ours whose policy stops it at the origin that the user has allowed.

/** A browser reports a blocked redirect in a task of its own, which may follow the failure. */
const REPORT_MS = 250;

const PROBE = `<script>
onmessage = ({ source, data: url, ports: [port] }) => {
  if (source !== parent) return;
  const policy = { httpEquiv: 'Content-Security-Policy', content: 'connect-src ' + new URL(url).origin };
  document.head.append(Object.assign(document.createElement('meta'), policy));
  addEventListener('securitypolicyviolation', () => port.postMessage(true));
  fetch(url, { method: 'HEAD', mode: 'no-cors', credentials: 'omit', referrerPolicy: 'no-referrer' }).then(
    () => port.postMessage(true),
    () => setTimeout(() => port.postMessage(false), ${REPORT_MS}),
  );
};
</script>`;

/** Whether the server gives any answer, a redirect included. */
export function serverAnswers(url: string, signal: AbortSignal): Promise<boolean> {
  if (signal.aborted) return Promise.resolve(false);
  const frame = document.createElement('iframe');
  const { port1, port2 } = new MessageChannel();
  frame.setAttribute('sandbox', 'allow-scripts');
  frame.style.display = 'none';
  frame.srcdoc = PROBE;
  frame.onload = () => frame.contentWindow?.postMessage(url, '*', [port2]);
  document.body.append(frame);
  return new Promise<boolean>((resolve) => {
    port1.onmessage = ({ data }) => resolve(data === true);
    signal.addEventListener('abort', () => resolve(false));
  }).finally(() => {
    port1.close();
    frame.remove();
  });
}
