// Imports that the build turns into text.

/** The script that starts an app's frame: one line, safe inside a `<script>` element. */
declare module 'ember:guest' {
  const source: string;
  export default source;
}

/** The script of the wrapper frame: one line, safe inside a `<script>` element. */
declare module 'ember:wrapper' {
  const source: string;
  export default source;
}

/** The script of the frame that keeps the templates' workers, in the same form. */
declare module 'ember:template-frame' {
  const source: string;
  export default source;
}

/** The script of a frame that shows what a card's scripts have added to the page, in the same form. */
declare module 'ember:piece-frame' {
  const source: string;
  export default source;
}

/** A hash of the service worker's script. */
declare module 'ember:worker-version' {
  const version: string;
  export default version;
}

declare module '*.css' {
  const source: string;
  export default source;
}
