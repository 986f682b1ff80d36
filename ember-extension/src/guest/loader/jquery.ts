// Refuses jQuery's ways of fetching code and running it in one call.
//
// The reader allows an app to contact a site, not to run what the site sends. A script that
// jQuery loads by its address is stopped by the frame's policy; these ways go through the broker.

import { report } from './errors';

interface AjaxOptions {
  url: string;
  contents: Record<string, RegExp | false>;
  converters: Record<string, unknown>;
}

interface JQuery {
  fn: { load: (this: unknown, ...args: unknown[]) => unknown };
  ajaxPrefilter(filter: (options: AjaxOptions) => void): void;
}

const SCRIPT_TYPE = /\b(?:java|ecma)script\b/i;

const isOutside = (address: string): boolean => !/^\s*(blob|data):/i.test(address);

export function refuseOutsideCodeInJQuery(): void {
  const jQuery = Reflect.get(window, 'jQuery') as JQuery;
  const { load } = jQuery.fn;
  jQuery.fn.load = function (address, ...rest) {
    if (typeof address === 'string' && isOutside(address)) {
      throw new Error(
        `$(…).load would run the outside page ${address}, so it is not loaded. Put the page's code into the block.`,
      );
    }
    return load.call(this, address, ...rest);
  };

  jQuery.ajaxPrefilter(({ url, contents, converters }) => {
    if (!isOutside(url)) return;
    contents['script'] = SCRIPT_TYPE;
    converters['text script'] = () => {
      const refusal = new Error(
        `The outside script ${url} is not one of Ember's libraries, so it is not run. To read it as data, give a dataType.`,
      );
      report(refusal);
      throw refusal;
    };
  });
}
