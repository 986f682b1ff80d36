// Tightens the frame's policy. It works only until `guardElements` has run.

/** A policy stays in force when its element is gone. */
export function addPolicy(header: string, content: string): void {
  const meta = Object.assign(document.createElement('meta'), { httpEquiv: header, content });
  document.head.appendChild(meta).remove();
}
