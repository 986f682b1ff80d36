// Removes what a frame without an origin has by name only.
//
// Pages test for these, since plain HTTP lacks them too, and then get by without. Here the test
// would pass and the first use would throw.

export function removeUnusableFeatures(): void {
  for (const name of ['caches', 'cookieStore', 'showOpenFilePicker', 'showSaveFilePicker', 'showDirectoryPicker']) {
    Reflect.deleteProperty(window, name);
  }
  for (const name of ['serviceWorker', 'locks', 'storage', 'share', 'canShare', 'wakeLock']) {
    Reflect.deleteProperty(Navigator.prototype, name);
  }
}
