// Decoding, drawing and playing sound.

const RATE = 16000;

/** Returns the samples of a clip, or null if the page lacks it. @param {string} id */
async function decodeClip(id) {
  const clip = document.getElementById(id)?.textContent;
  if (!clip) return null;
  return new OfflineAudioContext(1, 1, RATE).decodeAudioData(bytesOf(clip).buffer).catch(() => null);
}

/** Returns a radix-2 FFT of one size, which works in place.
 * @param {number} size @returns {(real: Float32Array, imaginary: Float32Array) => void} */
function makeFourier(size) {
  const cosines = Float32Array.from({ length: size / 2 }, (_, k) => Math.cos((2 * Math.PI * k) / size));
  const sines = Float32Array.from({ length: size / 2 }, (_, k) => -Math.sin((2 * Math.PI * k) / size));
  return (real, imaginary) => {
    for (let i = 1, j = 0; i < size; i++) {
      let bit = size >> 1;
      for (; j & bit; bit >>= 1) j ^= bit;
      j ^= bit;
      if (i < j) [real[i], real[j]] = [real[j], real[i]];
    }
    for (let half = 1; half < size; half *= 2) {
      for (let first = 0; first < size; first += 2 * half) {
        for (let k = 0, turn = 0; k < half; k++, turn += size / (2 * half)) {
          const a = first + k, b = a + half;
          const x = real[b] * cosines[turn] - imaginary[b] * sines[turn];
          const y = real[b] * sines[turn] + imaginary[b] * cosines[turn];
          real[b] = real[a] - x;
          imaginary[b] = imaginary[a] - y;
          real[a] += x;
          imaginary[a] += y;
        }
      }
    }
  };
}

/** A wide-band spectrogram, as phoneticians read it: a window of 6 ms every 2 ms, with the highs raised.
 * @param {HTMLCanvasElement} canvas @param {Float32Array} samples @param {number} seconds */
function drawSpectrogram(canvas, samples, seconds) {
  const size = 256, length = 96, step = 32, bins = size / 2, range = 55;
  const columns = Math.max(Math.round((seconds * RATE) / step), 1);
  const fourier = makeFourier(size), real = new Float32Array(size), imaginary = new Float32Array(size);
  const hann = Float32Array.from({ length }, (_, i) => Math.sin((Math.PI * (i + 0.5)) / length) ** 2);
  const decibels = new Float32Array(columns * bins);
  for (let column = 0; column < columns; column++) {
    real.fill(0);
    imaginary.fill(0);
    for (let i = 0, at = column * step + (step - length) / 2; i < length; i++, at++) {
      if (at > 0 && at < samples.length) real[i] = hann[i] * (samples[at] - 0.97 * samples[at - 1]);
    }
    fourier(real, imaginary);
    for (let bin = 0; bin < bins; bin++) {
      decibels[(bins - 1 - bin) * columns + column] = 10 * Math.log10(real[bin] ** 2 + imaginary[bin] ** 2 + 1e-12);
    }
  }
  const loudest = decibels.reduce((a, b) => Math.max(a, b), -40);
  const image = new ImageData(columns, bins);
  decibels.forEach((level, pixel) => (image.data[4 * pixel + 3] = 255 * (1 + (level - loudest) / range)));
  Object.assign(canvas, { width: columns, height: bins }).getContext("2d")?.putImageData(image, 0, 0);
}

/** Returns a recording that is ready to play from any time, or null if the browser finds none that it can play.
 * @param {string} url @returns {Promise<HTMLAudioElement | null>} */
async function openRecording(url) {
  const audio = Object.assign(new Audio(), { preload: "metadata" });
  /** @type {(source: string) => Promise<boolean>} */
  const load = (source) => new Promise((resolve) => {
    Object.assign(audio, { onloadedmetadata: () => resolve(true), onerror: () => resolve(false), src: source });
  });
  if (!new URL(url, location.href).protocol.startsWith("http")) return (await load(url)) ? audio : null;
  // From a server that takes no range requests, a browser can only play the start. Its answer is then kept whole.
  const answer = await fetch(url, { headers: { Range: "bytes=0-0" } }).catch(() => null);
  if (!answer?.ok) return null;
  return (await load(answer.status === 206 ? url : URL.createObjectURL(await answer.blob()))) ? audio : null;
}

/** @typedef {{time: () => number, stop: () => void}} Playing */

// Plays one stretch at a time, and tells how far it has come.
class Player {
  /** @type {Playing | null} */
  playing = null;
  /** @type {AudioContext | null} */
  context = null;

  /** @param {(time: number | null) => void} onTime */
  constructor(onTime) {
    this.onTime = onTime;
  }

  /** Plays clips together. @param {AudioBuffer[]} buffers @param {number} offset The time at which they start.
   * @param {number} start @param {number} end */
  playClips(buffers, offset, start, end) {
    this.stop();
    const context = (this.context ??= new AudioContext());
    const began = context.currentTime;
    const gain = new GainNode(context, { gain: 1 / buffers.length });
    gain.connect(context.destination);
    const sources = buffers.map((buffer) => new AudioBufferSourceNode(context, { buffer }));
    for (const source of sources) {
      source.connect(gain);
      source.start(0, Math.max(start - offset, 0), Math.max(end - start, 0));
    }
    this.follow({ time: () => start + context.currentTime - began, stop: () => sources.forEach((each) => each.stop()) }, end);
  }

  /** @param {HTMLAudioElement} audio @param {number} start @param {number} end */
  playRecording(audio, start, end) {
    this.stop();
    audio.currentTime = start;
    audio.play().catch((error) => error.name === "AbortError" || this.stop());
    this.follow({ time: () => (audio.ended ? Infinity : audio.currentTime), stop: () => audio.pause() }, end);
  }

  /** @param {Playing} playing @param {number} end */
  follow(playing, end) {
    this.playing = playing;
    const look = () => {
      if (this.playing !== playing) return;
      if (playing.time() >= end) return this.stop();
      this.onTime(playing.time());
      setTimeout(look, 15);
    };
    look();
  }

  stop() {
    this.playing?.stop();
    this.playing = null;
    this.onTime(null);
  }
}
