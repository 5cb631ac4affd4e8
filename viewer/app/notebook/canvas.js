// Wraps jupyter_rfb's front end, whose source is RFB_SOURCE, and adds what an editor needs of a browser:
// text input, held keys, shortcuts that stay in the viewer, and the clipboard.

const moduleUrl = URL.createObjectURL(new Blob([RFB_SOURCE], { type: 'text/javascript' }))
const { default: createFrameBuffer } = await import(moduleUrl)
URL.revokeObjectURL(moduleUrl)

// ipywidgets holds back a model's state until the kernel is idle. Messages reach a busy one, and in order.
function withStateAsMessages (model) {
  const set = (name, value) => {
    if (name === '_frame_feedback') model.send({ type: 'shown', index: value.index })
    if (name === '_has_visible_views') model.send({ type: 'visible', value })
  }
  return { ...model, set, save_changes () {} }
}

// These stay the browser's: paste and full screen.
function isForBrowser (event) {
  const control = event.ctrlKey || event.metaKey
  return (control && event.key.toLowerCase() === 'v') || event.key === 'F11'
}

function typesText (event) {
  const isAltGraph = event.getModifierState('AltGraph')
  return [...event.key].length === 1 && (isAltGraph || !(event.ctrlKey || event.metaKey))
}

// jupyter_rfb gives the focus to a hidden text field. Listening on the window comes before both its own
// handlers and JupyterLab's shortcuts.
function listenToKeys (model, isOurs, signal) {
  const on = (name, handle) => window.addEventListener(name, (event) => {
    if (isOurs(event.target)) {
      event.stopImmediatePropagation()
      handle(event)
    }
  }, { capture: true, signal })

  const sendKey = (type, event, text) => {
    const held = { Shift: event.shiftKey, Control: event.ctrlKey, Meta: event.metaKey, Alt: event.altKey }
    const modifiers = Object.keys(held).filter((name) => held[name])
    model.send({ type, key: event.key, code: event.code, repeat: event.repeat, modifiers, text })
  }
  // What is pasted, or composed from several keys.
  const sendText = ({ target, isComposing }) => {
    if (!isComposing && target.value) {
      model.send({ type: 'text', text: target.value })
      target.value = ''
    }
  }

  on('keydown', (event) => {
    if (event.isComposing || ['Dead', 'Process'].includes(event.key) || isForBrowser(event)) return
    event.preventDefault()
    // Sent apart, the letter of a key that opens a text field could arrive in that field.
    sendKey('key_down', event, typesText(event) ? event.key : '')
  })
  on('keyup', (event) => sendKey('key_up', event, ''))
  on('input', sendText)
  on('compositionend', sendText)
  on('blur', () => model.send({ type: 'blur' }))
}

async function copy (text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text)
  // A page served over plain HTTP has only the older way.
  document.addEventListener('copy', (event) => {
    event.clipboardData.setData('text/plain', text)
    event.preventDefault()
  }, { once: true })
  if (!document.execCommand('copy')) throw new Error('refused')
}

export default () => {
  const frameBuffer = createFrameBuffer()
  let views = 0
  return {
    initialize (context) {
      const { model } = context
      model.on('msg:custom', (message) => {
        if (message.type === 'copy') copy(message.text).catch(() => model.send({ type: 'copy_refused' }))
      })
      return frameBuffer.initialize({ ...context, model: withStateAsMessages(model) })
    },

    render (context) {
      const { model, el } = context
      const closeView = frameBuffer.render(context)
      const listeners = new AbortController()
      const { signal } = listeners
      const picture = el.querySelector('img')
      picture.classList.add('pickview')

      let field = null
      picture.addEventListener('pointerdown', () => { field = document.activeElement }, { signal })
      listenToKeys(model, (target) => target === field && target instanceof HTMLInputElement, signal)
      // Views of one widget share a frame, but each may stretch it to a size of its own.
      picture.addEventListener('pointerenter', () => {
        const { width, height } = picture.getBoundingClientRect()
        model.send({ type: 'view_size', width, height })
      }, { signal })
      el.addEventListener('contextmenu', (event) => event.stopPropagation(), { signal })

      model.send({ type: 'views', count: ++views })
      return () => {
        listeners.abort()
        closeView()
        try {
          model.send({ type: 'views', count: --views })
        } catch { } // The widget itself was closed.
      }
    }
  }
}
