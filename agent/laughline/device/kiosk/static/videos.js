// Plays the site's videos in turn, and passes over any that the browser cannot show.

export function playVideos(video, whenNonePlays) {
  const playlist = JSON.parse(video.dataset.playlist);
  // The attribute alone does not silence an element that a script has put in the page.
  const silence = () => video.defaultMuted && (video.muted = true);

  function play() {
    if (!playlist.length) return whenNonePlays();
    const { video: source, subtitles } = playlist[0];
    const track = Object.assign(document.createElement("track"), { src: subtitles, default: true });
    video.replaceChildren(...(subtitles ? [track] : []));
    video.src = source;
    silence();
    video.play().catch(() => {}); // a fault comes as an error event too
  }

  function drop() {
    playlist.shift();
    if (video.isConnected) play();
  }

  video.addEventListener("volumechange", silence);
  video.addEventListener("error", drop);
  video.addEventListener("loadedmetadata", () => video.videoWidth || drop());
  video.addEventListener("ended", () => {
    playlist.push(playlist.shift());
    play();
  });
  play();
}
