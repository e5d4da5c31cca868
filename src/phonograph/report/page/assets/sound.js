// Decoding, drawing and playing a passage's sound.

const RATE = 16000;

const bytesOf = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));

async function decodeClip(id) {
  const clip = document.getElementById(id);
  if (!clip) return null;
  return new OfflineAudioContext(1, 1, RATE).decodeAudioData(bytesOf(clip.textContent).buffer).catch(() => null);
}

// Returns a radix-2 FFT of one size, which works in place.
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

// A wide-band spectrogram, as phoneticians read it: a window of 6 ms every 2 ms, with the highs raised.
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
  Object.assign(canvas, { width: columns, height: bins }).getContext("2d").putImageData(image, 0, 0);
}

// Plays a stretch of a recording: from its clip in the page, or else from the file that it was aligned from.
class Player {
  constructor(onTime, onError) {
    Object.assign(this, { onTime, onError, playing: null });
  }

  play(start, end, { buffer, offset, link }) {
    this.stop();
    const playing = (this.playing = buffer ? this.fromClip(buffer, start, end, offset) : this.fromFile(link, start));
    const follow = () => {
      if (this.playing !== playing) return;
      if (playing.time() >= end) return this.stop();
      this.onTime(playing.time());
      setTimeout(follow, 15);
    };
    follow();
  }

  stop() {
    this.playing?.stop();
    this.playing = null;
    this.onTime(null);
  }

  fromClip(buffer, start, end, offset) {
    const context = (this.context ??= new AudioContext());
    const source = new AudioBufferSourceNode(context, { buffer }), began = context.currentTime;
    source.connect(context.destination);
    source.start(0, Math.max(start - offset, 0), end - start);
    return { time: () => start + context.currentTime - began, stop: () => source.stop() };
  }

  fromFile(link, start) {
    const audio = (this.audio ??= new Audio());
    if (audio.getAttribute("src") !== link) audio.src = link;
    audio.currentTime = start;
    audio.play().catch((error) => {
      if (error.name === "AbortError") return;
      this.stop();
      this.onError();
    });
    return { time: () => (audio.ended ? Infinity : audio.currentTime), stop: () => audio.pause() };
  }
}
