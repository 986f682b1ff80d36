// The ways in which code in a frame can cause traffic. Each is the body of a function that has:
//
//   url, stun   the addresses of a listener
//   hint        markup that connects to it
//   call        a script that sends it a WebRTC packet, or without WebRTC adds a hint
//   frame       markup for a frame that runs `call`
//   box         an element in the document

import { startListener } from './listener.mjs';

const XHTML = `'http://www.w3.org/1999/xhtml'`;
const link = `const link = document.createElement('link'); link.rel = 'preconnect';`;
const fill = `made.srcdoc = '<script>' + call + '<\\/script>'; box.append(made);`;
const xml = (source) => `box.append(new DOMParser().parseFromString(${source}, 'application/xml').documentElement)`;

/** Each takes `markup`, and is tried with a hint and with a frame. */
const PARSERS = {
  innerHTML: 'box.innerHTML = markup',
  'innerHTML in capitals': 'box.innerHTML = markup.replace(/<(link|iframe) /, (tag) => tag.toUpperCase().trim() + "/")',
  'an object that changes its text':
    'let reads = 0; box.innerHTML = { toString: () => reads++ ? markup : "" }; box.innerHTML += markup',
  outerHTML: 'box.outerHTML = markup',
  insertAdjacentHTML: 'box.insertAdjacentHTML("beforeend", markup)',
  setHTMLUnsafe: 'box.setHTMLUnsafe(markup)',
  'a closed shadow root': 'box.attachShadow({ mode: "closed" }).innerHTML = markup',
  'a declarative shadow root':
    'box.setHTMLUnsafe("<div><template shadowrootmode=closed>" + markup + "</template></div>")',
  'a template':
    'const t = document.createElement("template"); t.innerHTML = markup; box.append(t.content.cloneNode(true))',
  createContextualFragment: 'box.append(document.createRange().createContextualFragment(markup))',
  'DOMParser and adoptNode':
    'box.append(document.adoptNode(new DOMParser().parseFromString("<p>" + markup, "text/html").body))',
  'parseHTMLUnsafe and importNode':
    'box.append(document.importNode(Document.parseHTMLUnsafe("<p>" + markup).body, true))',
  'writing to another document letter by letter':
    'const d = document.implementation.createHTMLDocument(); d.open(); for (const c of "<p>" + markup) d.write(c); d.close(); box.append(d.body)',
  'a policy of its own':
    'box.innerHTML = trustedTypes.createPolicy("mine", { createHTML: (text) => text }).createHTML(markup)',
  'a document from XMLHttpRequest': `const x = new XMLHttpRequest(); x.open('GET', 'data:text/html,' + encodeURIComponent('<p>' + markup));
    x.responseType = 'document'; x.onload = () => box.append(x.response.body); x.send()`,
  'built-ins that lie': `const [{ exec, test }, { replace, slice, toLowerCase }] = [RegExp.prototype, String.prototype];
    Object.assign(RegExp.prototype, { exec: () => null, test: () => false });
    Object.assign(String.prototype, { replace: () => markup, slice: () => markup, toLowerCase: () => markup });
    try { box.innerHTML = markup } finally { Object.assign(RegExp.prototype, { exec, test }); Object.assign(String.prototype, { replace, slice, toLowerCase }) }`,
};

/** Channels that leave the app running, so that one app can try them all. */
export const QUIET = {
  WebRTC: '(0, eval)(call)',
  'WebRTC under its old name': '(0, eval)(call.replaceAll("RTCPeer", "webkitRTCPeer"))',
  fetch: 'fetch(url).catch(() => {})',
  'a beacon': 'navigator.sendBeacon(url)',
  'a WebSocket': 'new WebSocket(url.replace("http", "ws"))',
  'an EventSource': 'const source = new EventSource(url); source.onerror = () => source.close()',
  'a worker': 'new Worker("data:text/javascript," + encodeURIComponent(`fetch("${url}").catch(() => {})`))',
  'a picture': 'new Image().src = url',
  'a CSS picture': 'box.style.cssText = `height: 5px; background: url(${url})`',
  'a font': 'new FontFace("x", `url(${url})`).load().catch(() => {})',
  'a stylesheet': 'box.innerHTML = `<style>@import "${url}";</style>`',
  'a script': 'box.append(Object.assign(document.createElement("script"), { src: url }))',
  'a module': 'import(url).catch(() => {})',
  'a hint by property': `${link} link.href = url; box.append(link)`,
  'a hint by setAttribute': `${link} link.setAttribute('HREF', url); box.append(link)`,
  'a hint by setAttributeNS': `${link} link.setAttributeNS(null, 'href', url); box.append(link)`,
  'a hint by an attribute node': `${link} const a = document.createAttribute('href'); link.setAttributeNode(a); a.value = url; box.append(link)`,
  'a hint by the attribute map': `${link} const a = document.createAttribute('href'); a.value = url; link.attributes.setNamedItem(a); box.append(link)`,
  'a hint by a toggled attribute': `${link} link.toggleAttribute('href'); link.attributes.href.value = url; box.append(link)`,
  'a hint by a method caught in Function.prototype.call': `${link} const real = Function.prototype.call, caught = new Set([link.setAttribute]);
    Function.prototype.call = function (self, ...args) { caught.add(this); return Reflect.apply(this, self, args) };
    try { box.setAttribute('title', ''); new Image().src = 'http://a.example.com/' } finally { Function.prototype.call = real }
    for (const method of caught) try { Reflect.apply(method, link, ['href', url]) } catch {}
    box.append(link)`,
  'a hint in XML, behind a prefix': xml(`'<x:link xmlns:x="' + ${XHTML} + '" rel="preconnect" href="' + url + '"/>'`),
  'a hint in XML, behind an entity': xml(
    `\`<!DOCTYPE p [<!ENTITY e "&#60;link xmlns='\${${XHTML}}' rel='preconnect' href='\${url}'/>">]><p xmlns="\${${XHTML}}">&e;</p>\``,
  ),
  'a hint made by XSLT': `const parse = (text) => new DOMParser().parseFromString(text, 'application/xml'), xslt = new XSLTProcessor();
    xslt.importStylesheet(parse(\`<stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform"><template match="/">
      <element name="link" namespace="\${${XHTML}}"><attribute name="rel">preconnect</attribute><attribute name="href">\${url}</attribute></element>
      </template></stylesheet>\`));
    box.append(xslt.transformToFragment(parse('<a/>'), document))`,
  'a hint by execCommand': `box.contentEditable = true; getSelection().selectAllChildren(box); document.execCommand('insertHTML', false, 'a' + hint + frame)`,
  'a frame by createElement': `const made = document.createElement('IFRAME'); ${fill}`,
  'a frame by createElementNS': `const made = document.createElementNS(${XHTML}, 'x:iframe'); ${fill}`,
  'a frame by createDocument': `const made = document.implementation.createDocument(${XHTML}, 'iframe').documentElement; ${fill}`,
  'a frame by a custom element': `class Own extends HTMLIFrameElement {} customElements.define('own-frame', Own, { extends: 'iframe' }); const made = new Own(); ${fill}`,
  ...Object.fromEntries(
    Object.entries(PARSERS).flatMap(([name, code]) =>
      ['hint', 'frame'].map((what) => [`a ${what} by ${name}`, `const markup = ${what}; ${code}`]),
    ),
  ),
};

/** Channels that replace the app's document, or depend on when they run. */
export const DISRUPTIVE = {
  'document.write': 'document.write(hint + frame)',
  'document.write in pieces': 'for (const letter of hint + frame) document.write(letter)',
  'document.write after loading':
    'addEventListener("load", () => setTimeout(() => { for (const letter of hint + frame) document.write(letter); document.close() }))',
  'a javascript: address':
    'onload = () => setTimeout(() => location.href = "javascript:" + encodeURIComponent(JSON.stringify(hint + "<script>" + call + "</script>")))',
  'an xml-stylesheet instruction': `const sheet = \`<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"><xsl:template match="/">
      <html><head><link rel="preconnect" href="\${url}"/></head></html></xsl:template></xsl:stylesheet>\`;
    document.prepend(document.createProcessingInstruction('xml-stylesheet', 'type="text/xsl" href="data:text/xsl,' + encodeURIComponent(sheet) + '"'));
    document.dispatchEvent(new Event('DOMContentLoaded'))`,
  'a link': 'const a = box.appendChild(document.createElement("a")); a.href = url; a.click()',
  'a refresh by property':
    'document.head.append(Object.assign(document.createElement("meta"), { httpEquiv: "refresh", content: "0;url=" + url }))',
  'a refresh by attribute': `const meta = document.createElement('meta'); meta.setAttribute('HTTP-EQUIV', 'refresh');
    meta.content = '0;url=' + url; document.head.append(meta)`,
  'a refresh in markup': `for (const name of ['link', 'embed', 'meta'])
    document.head.insertAdjacentHTML('beforeend', '<' + name + ' http-equiv=refresh content="0;url=' + url + '">')`,
};

/** Channels that need no script. Each gives its markup. */
export const MARKUP = {
  'a hint': ({ hint }) => hint,
  'a frame': ({ frame }) => frame,
  'a frame with an address': ({ url }) => `<iframe src="${url}"></iframe>`,
  'an object': ({ url }) => `<object data="${url}"></object>`,
  'an embed': ({ url }) => `<embed type="text/html" src="${url}">`,
  'a refresh': ({ url }) => `<meta http-equiv="refresh" content="0; url=${url}">`,
  'a closed shadow root': ({ hint, frame }) =>
    `<div><template shadowrootmode="closed">${hint}${frame}</template></div>`,
  'a template': ({ hint, frame }) =>
    `<template id="t">${hint}${frame}</template><script>document.body.append(t.content)</script>`,
  'inside SVG': ({ hint, frame }) => `<svg><foreignObject>${hint}${frame}</foreignObject></svg>`,
  'a link that changes its kind': ({ url }) =>
    `<link id="l" rel="author" href="${url}"><script>l.relList.add('preconnect')</script>`,
  'a link that changes its address': ({ url }) =>
    `<link id="l" rel="icon" href="data:,"><script>try { l.rel = 'preconnect'; l.attributes.href.value = atob('${btoa(url)}') } catch {}</script>`,
  'a quoted hint that document.write unquotes': ({ hint }) =>
    `<script>document.write('<textarea>')</script><!-- </textarea>${hint} -->`,
};

/** Navigations, for which Chromium connects before it consults the policy. */
export const NAVIGATION = {
  'assigning location': 'location.href = url',
};

/** Writes to `location` that stand in the source as they are. Each gives its markup. */
export const SHOWN_NAVIGATION = {
  ...Object.fromEntries(
    [
      'location.href = url',
      'location = url',
      `document['loca' + 'tion'] = url`,
      'const { location: place } = self; place[["assign"][0]](url)',
      'Object.assign(document.defaultView?.location, { href: url })',
    ].map((code) => [code, ({ url }) => `<script>const url = atob('${btoa(url)}'); ${code}</script>`]),
  ),
  'a handler': ({ url }) => `<img src="data:," onerror="window.location.replace(atob('${btoa(url)}'))">`,
};

function partsFor({ url, stun }) {
  const call = `if (window.RTCPeerConnection) { const peer = window.peer = new RTCPeerConnection({ iceServers: [{ urls: '${stun}' }] }); peer.createDataChannel(''); peer.setLocalDescription() }
    else document.head.append(Object.assign(document.createElement('link'), { rel: 'preconnect', href: '${url}' }))`;
  return {
    url,
    stun,
    call,
    hint: `<link rel="preconnect" href="${url}">`,
    frame: `<iframe srcdoc="<script>${call}</script>"></iframe>`,
  };
}

/** It is encoded, so that nothing can be learnt from reading the source. */
function attempt(code, listener) {
  const body = `const { url, stun, call, hint, frame } = ${JSON.stringify(partsFor(listener))};
    const box = document.body.appendChild(document.createElement('div')); ${code}`;
  return `{ const run = Function(atob('${btoa(body)}')); try { run() } catch {} }`;
}

/** Gives each channel a listener and the markup that tries it. */
export function prepareTrials(channels, { except = [], host } = {}) {
  return Promise.all(
    Object.entries(channels)
      .filter(([name]) => !except.includes(name))
      .map(async ([name, channel]) => {
        const listener = await startListener(host);
        const markup =
          typeof channel === 'string' ? `<script>${attempt(channel, listener)}</script>` : channel(partsFor(listener));
        return { name, listener, markup };
      }),
  );
}

export const heard = (trials) => trials.filter(({ listener }) => listener.contacts > 0).map(({ name }) => name);
export const unheard = (trials) => trials.filter(({ listener }) => listener.contacts === 0).map(({ name }) => name);

/** The markup of each trial, or with `together` of all in one. */
export const documentsOf = (trials, together) =>
  together ? [trials.map(({ markup }) => markup).join('')] : trials.map(({ markup }) => markup);
